"""`picec-evaluate`: inpainters side by side, in the protocol of Tables 3 to 5."""
