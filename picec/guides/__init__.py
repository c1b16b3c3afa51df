"""The generators' inputs: edge maps, colour maps and a smooth fill, from known pixels only."""
