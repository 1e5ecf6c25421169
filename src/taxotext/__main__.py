from taxotext.cli import main

main()
