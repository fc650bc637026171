"""The number that programs use as a bound above all others."""

maxsize = 9223372036854775807
