from war_experiments.cli import main

main()
