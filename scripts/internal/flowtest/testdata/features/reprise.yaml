vars: {API: "https://api.example"}
