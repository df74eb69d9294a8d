"""What the verdict can detect, as its held-out recordings show."""
