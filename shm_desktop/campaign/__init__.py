"""Storage: a campaign is a folder with a manifest and one TDMS file for each recording."""

from shm_desktop.campaign.folder import Campaign
from shm_desktop.campaign.manifest import Entry, Manifest, State

__all__ = ["Campaign", "Entry", "Manifest", "State"]
