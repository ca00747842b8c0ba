package bus

// Version is tabrail's release.
const Version = "0.1.0"
