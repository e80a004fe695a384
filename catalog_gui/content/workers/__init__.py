"""Runs a job on rows in another process, so that no file can crash or hang the program.

A job is a function of no arguments that pickles and returns a generator. All of its work happens in the
worker: only progress and results come back.
"""
