"""The user study of section 4.7: its trials, its answers, and Tables 6 and 7."""
