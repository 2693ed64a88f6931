"""The page, in real browsers. One browser and one service are shared by all of these tests."""
