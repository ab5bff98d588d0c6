"""Searches for evidence. A fault here should cost an answer, and never give a wrong one."""
