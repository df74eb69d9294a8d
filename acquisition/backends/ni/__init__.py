"""NI-DAQmx hardware, behind the device interface. Importing its modules loads `nidaqmx`."""
