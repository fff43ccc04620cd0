// Package render draws the results of simulations as text, Markdown and SVG.
package render
