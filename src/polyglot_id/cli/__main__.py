from polyglot_id.cli import main

main(prog_name="polyglot-id")
