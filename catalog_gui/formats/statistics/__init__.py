"""The files of SPSS, Stata and SAS, read by pyreadstat."""
