"""The generators and discriminators of PIC-EC."""
