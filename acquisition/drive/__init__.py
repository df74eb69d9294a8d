"""What the shaker is sent: its settings, waveforms, queue and closed loop."""
