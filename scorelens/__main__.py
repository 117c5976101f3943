from scorelens.cli import main

main()
