from stance_tasks.cli import main

main()
