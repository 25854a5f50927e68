- id: coldstart
  name: coldstart
  description: Check that the repository comes up on an empty cluster
  language: node
  entry: coldstart check
  args: [--offline]
  # Order is a property of the whole repository.
  pass_filenames: false
  # A filter on files would pass over a commit that only deletes one, or changes a generator's input.
  always_run: true
