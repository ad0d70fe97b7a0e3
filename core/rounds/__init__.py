"""The daily round: collect, inspect, write."""
