"""The devices: NI-DAQmx and the simulators."""
