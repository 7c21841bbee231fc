from tracecli.main import main

main()
