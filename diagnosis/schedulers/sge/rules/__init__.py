"""What Grid Engine's record shows: facts for the shared rules, and the rules that only it needs."""
