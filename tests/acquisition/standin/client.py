"""Points the program at a stand-in. `python -m` this, with its address, to run `shm` there."""

import sys

import grpc
from nidaqmx import GrpcSessionOptions

from acquisition.backends.ni import driver


def open_channel(address):
    return grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])


if __name__ == "__main__":
    from shm_desktop.cli import main

    driver.session_options = GrpcSessionOptions(open_channel(sys.argv[1]), "")
    main(sys.argv[2:], prog_name="shm")
