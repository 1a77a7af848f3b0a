from ligui.cli.main import main

main()
