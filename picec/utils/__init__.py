"""Arrays, devices and progress bars."""
