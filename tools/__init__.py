"""Programs that build files of the package. They are not shipped."""
