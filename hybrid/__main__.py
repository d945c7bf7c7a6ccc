from hybrid.cli.main import run_process

run_process()
