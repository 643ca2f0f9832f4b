"""Inspecting parts with a camera in the loop."""
