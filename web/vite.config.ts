import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses, so that a proxy can put the daemon below any path.
  base: "./",
  build: {
    // CMakeLists.txt lists the files that it embeds, so their names are fixed.
    rolldownOptions: {
      output: { entryFileNames: "assets/app.js", assetFileNames: "assets/app[extname]" },
    },
    modulePreload: false,
  },
  server: {
    proxy: { "^/(api|openapi.json)": { target: "http://127.0.0.1:7470", changeOrigin: false } },
  },
});
