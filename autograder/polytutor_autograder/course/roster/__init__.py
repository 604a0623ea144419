"""Who is in the class, and which student a name or id in some list stands for."""
