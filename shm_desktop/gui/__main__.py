from shm_desktop.gui import main

main()
