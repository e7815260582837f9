# The story sets these two.
image: ""
shellImage: ""
# The Jobs note it, so a new one changes them.
edition: one
# The name of a Job that fails.
failing: ""
