"""What on a personal paper asks for a look: a borrowed id, or a classmate's answers."""
