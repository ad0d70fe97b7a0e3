"""Pictures of the ground to lie under the map: tile files, orthophotos and online tiles."""
