from git_trim.cli import main

main()
