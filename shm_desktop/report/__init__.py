"""What is handed over: the report, and the export of a whole campaign."""
