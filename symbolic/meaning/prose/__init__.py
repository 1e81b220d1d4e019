"""What the words round a formula say of it. Only English is read; other prose changes nothing."""
