"""What is read off a Banzipao row: observations, histories, worlds and statistics."""
