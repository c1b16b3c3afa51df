"""The parts of `lrtc.io.table`: cells as people write them, the table among them, and two files."""
