from memd.cli.main import main

main()
