"""What every part of relook stands on: errors, translation, access, stored records, backends and long tasks."""
