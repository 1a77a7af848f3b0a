"""Files, a shell, plain functions and questions to the person."""
