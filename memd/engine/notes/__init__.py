"""Notes: remember, edit, contest and reinforce them."""
