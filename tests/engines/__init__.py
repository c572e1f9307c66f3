"""The MySQL and Redis set-ups that Segue is tested on, and the tests peculiar to each."""
