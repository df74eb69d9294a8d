"""The rig, the plan, and making recordings."""
