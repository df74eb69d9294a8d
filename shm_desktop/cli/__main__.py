from shm_desktop.cli import main

main(prog_name="shm")
