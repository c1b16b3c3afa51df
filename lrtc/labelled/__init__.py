"""pandas and xarray data, which is completed as plain arrays and given its labels back."""
