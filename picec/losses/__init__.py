"""The loss terms of PIC-EC, section 3.3."""
