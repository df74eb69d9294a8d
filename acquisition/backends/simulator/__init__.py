"""Simulated structures and sensors, behind the device interface."""

from acquisition.backends.simulator.conditions import SENSOR_FAULTS, Conditions, SensorFault
from acquisition.backends.simulator.device import SimulatedDevice
from acquisition.backends.simulator.stack import natural_modes

__all__ = ["SENSOR_FAULTS", "Conditions", "SensorFault", "SimulatedDevice", "natural_modes"]
