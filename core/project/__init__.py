"""The project file: a GeoPackage of layers, with our catalogue, journal and audit log."""
