"""What happens around a prompt: choosing records, and writing the block that the agent reads."""
