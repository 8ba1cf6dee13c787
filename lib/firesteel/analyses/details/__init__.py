"""The shape of each analysis's `Result.details`: plain JSON data that does not grow with the rows.

Labels and ids appear as text here, whatever their type in the data.
"""
