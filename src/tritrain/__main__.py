from tritrain.cli import main

main()
