def test_a_passage_stays_private_when_the_hook_cuts_out_its_opening_tag(home):
    home.start(model=False)
    filler = "one more line of output\n" * 3000
    for session, ending in (("open", "Numbat is public."), ("shut", f"<private>{filler}Wombat owes rent.</private>")):
        home.hook("UserPromptSubmit", session, home.path, prompt="why does the build fail?")
        home.hook("Stop", session, home.path, last_assistant_message=f"Bilby {filler}{ending}")
        home.hook("SessionEnd", session, home.path)
    home.stop()
    assert home.files_holding("Numbat") and not home.files_holding("Wombat")
